"""With this folder on its PYTHONPATH, a hook or the merge driver takes its time and ids from the simulation."""

import sys

from fate import Fate

for patch in Fate(" ".join(word for word in sys.orig_argv[1:] if word.replace("-", "").isalpha())).patches():
    patch.start()
