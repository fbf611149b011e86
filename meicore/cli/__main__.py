from meicore.cli import main

main()
