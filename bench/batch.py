"""asv: a folder of JPEGs to PNG maps, within one process."""

import tempfile
from pathlib import Path

from bench import inputs
from fastsal.batch.products import Map
from fastsal.batch.runs import Sources, plan_pictures, run
from fastsal.images import save
from fastsal.methods import DEFAULT_METHOD, get_method


class Folder:
    params = (1, 2)
    param_names = ("jobs",)
    timeout = 300

    def setup(self, jobs):
        self.scratch = tempfile.TemporaryDirectory()
        for index, rgb in enumerate(20 * inputs.bundled_photos()):
            save(rgb, Path(self.scratch.name, "photos", f"{index}.jpg"))
        self.time_100_photos(jobs)

    def teardown(self, jobs):
        self.scratch.cleanup()

    def time_100_photos(self, jobs):
        photos, maps = (f"{self.scratch.name}/{name}" for name in ("photos", "maps"))
        method = get_method(DEFAULT_METHOD)
        plan = plan_pictures(Sources([photos]), maps, method, Map(), mode="overwrite")
        run(plan, lambda outcome: None, jobs=jobs)
