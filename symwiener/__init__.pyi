from . import plots as plots
from .codegen import export as export
from .errors import FitError as FitError
from .errors import FitWarning as FitWarning
from .errors import SymwienerError as SymwienerError
from .files.table import read as read
from .fitting.fit import fit as fit
from .fitting.result import Fit as Fit
from .fitting.result import load as load
from .forms.derivation import Forms as Forms
from .forms.derivation import derive as derive
from .model.laws import Binary as Binary
from .model.laws import Cumulants as Cumulants
from .model.laws import Gaussian as Gaussian
from .model.laws import Laplace as Laplace
from .model.laws import Uniform as Uniform
from .model.wiener import Wiener as Wiener
from .studies.accuracy import accuracy as accuracy
from .studies.comparison import compare as compare
from .studies.design import design as design
from .studies.identify import identify as identify
from .studies.monte_carlo import monte_carlo as monte_carlo
from .symbolic.expect import expect as expect
from .system.loglik import loglik as loglik
from .system.simulation import simulate as simulate

__version__: str
