from arenactl.main import main

main()
