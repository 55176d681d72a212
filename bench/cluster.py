"""A real Dask cluster of two worker processes, for tests and benchmarks."""


def local_cluster():
    """It listens on 127.0.0.1 alone. Left to choose a host, Dask looks up an outside address."""
    from distributed import LocalCluster

    return LocalCluster(
        host="127.0.0.1",
        protocol="tcp",
        processes=True,
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health port, not 8787
        silence_logs="CRITICAL",
    )
