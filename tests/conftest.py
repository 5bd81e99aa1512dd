import gc
import os

from hypothesis import settings

# As the command does: the tests already fill the cores, and make many objects and few cycles.
os.environ["OMP_NUM_THREADS"] = "1"
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
