"""`python -m np2torch`."""

from np2torch.cli import main

if __name__ == "__main__":
    main(prog_name="np2torch")
