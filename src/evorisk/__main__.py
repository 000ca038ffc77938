from evorisk.cli import main

main()
