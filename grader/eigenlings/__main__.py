import sys

from eigenlings.cli import main

sys.exit(main())
