import sys

from accessio.cli.main import main

sys.exit(main())
