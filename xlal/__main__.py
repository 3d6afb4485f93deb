from xlal.cli import main

main()
