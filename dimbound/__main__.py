from dimbound.commands.app import main

main()
