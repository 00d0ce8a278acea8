"""The verb that asks how much a posterior owes to its priors."""

from bayeslab.blocks import working
from bayeslab.checks.sensitivity import Sensitivity, sensitivity
from bayeslab.specification.fitted import Sampled


class PriorSensitivity(Sampled):
    @working("Reweighting")
    def sensitivity(self) -> Sensitivity:
        """How far each parameter would move if the priors counted half as much, or double.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("flowers"))
        >>> model.sample(seed=1).sensitivity().sensitive
        []
        """
        self.needs_data("sensitivity")
        return sensitivity(self)
