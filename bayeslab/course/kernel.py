"""Which Python runs a notebook: the one that bayeslab is running in."""

from jupyter_client.kernelspec import KernelSpecManager
from traitlets import default


class OwnKernel(KernelSpecManager):
    """Knows one kernel, "python3", which is this Python whatever others have been registered."""

    @default("kernel_dirs")
    def _kernel_dirs_default(self) -> list[str]:
        return []
