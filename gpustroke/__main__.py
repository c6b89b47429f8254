from gpustroke.cli import main

main()
