from evengraph.cli import main

main()
