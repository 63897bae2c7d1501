"""`python -m anywarp`, for when the scripts are not on the PATH."""

from anywarp.cli import main

main()
