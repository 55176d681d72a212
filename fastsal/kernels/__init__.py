"""All Numba code, one algorithm a file. Kernels trust their callers: arrays in, arrays out."""
