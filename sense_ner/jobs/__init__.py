"""Tagging and harvesting in batches: in this process, on local workers or on Dask, resumably."""
