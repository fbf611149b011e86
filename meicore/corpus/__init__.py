"""Tag a folder of stories, in this process or on a Dask cluster. Only `cluster` needs Dask."""
