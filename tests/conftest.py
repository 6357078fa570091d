import os

# The matrices are small, and pytest already runs a process on every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
