"""Many images at once: on threads or a cluster, in bounded memory, and safe to run again."""

from fastsal.batch.many import detect_many

__all__ = ["detect_many"]
