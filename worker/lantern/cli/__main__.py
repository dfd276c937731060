from lantern.cli import main

main(prog_name="lantern")
