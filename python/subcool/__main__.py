"""`python -m subcool`, for an environment whose scripts are not on the path."""

import subprocess
import sys

from subcool._command import binary

sys.exit(subprocess.call([binary(), *sys.argv[1:]]))
