from symbayes.cli.main import program

program()
