from . import plots as plots
from .codegen import export as export
from .errors import FitError as FitError
from .errors import FitWarning as FitWarning
from .errors import SymwienerError as SymwienerError
from .estimators.density import loglik as loglik
from .estimators.fitting import fit as fit
from .estimators.result import Fit as Fit
from .estimators.result import load as load
from .estimators.simulation import simulate as simulate
from .forms import Forms as Forms
from .forms import derive as derive
from .model.laws import Binary as Binary
from .model.laws import Gaussian as Gaussian
from .model.laws import Laplace as Laplace
from .model.laws import Uniform as Uniform
from .model.wiener import Wiener as Wiener
from .studies.accuracy import accuracy as accuracy
from .studies.comparison import compare as compare
from .studies.design import design as design
from .studies.identify import identify as identify
from .studies.monte_carlo import monte_carlo as monte_carlo

__version__: str
