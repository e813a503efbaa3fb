"""Finding codes about speed."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {
    "compiled": Explanation(
        why="The code is hot, and its operations fuse into few kernels under torch.compile.",
        advice="Nothing to do. The first large call takes some seconds to compile; "
        "`--compile never` leaves compilation out.",
    ),
    "not-compiled": Explanation(
        why="The function is hot, but compiling all of it would unroll a loop or cannot work.",
        advice="Where the loop's body could be compiled instead, another note says so. "
        "Otherwise move the array arithmetic into a function of its own and mark that.",
    ),
    "reshaped": Explanation(
        why="The code was given another form with the same results, which runs faster in torch.",
        advice="Nothing to do. `--no-optimize` gives the call-for-call port.",
    ),
    "slow-loop": Explanation(
        why="Each step of the loop handles little data and could not be vectorised. "
        "A call costs several times more in torch than in NumPy.",
        advice="On a NumPy view the loop is as fast as before, but no faster, and CUDA tensors "
        "are copied to the host and back. To gain, rewrite it over whole arrays or a batch.",
    ),
    "tiny-arrays": Explanation(
        why="On arrays of a few entries the cost of each call dominates, and that is several "
        "times higher in torch than in NumPy.",
        advice="If its speed matters, batch the calls or keep the function on NumPy with "
        "`# np2torch: skip`.",
    ),
}
