from corex.cli import main

main()
