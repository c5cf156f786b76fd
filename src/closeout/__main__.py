from closeout.cli import main

main()
