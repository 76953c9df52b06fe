from .pairs import Pairs as Pairs
from .pairs import read_pairs as read_pairs
from .vader import Vader as Vader
from .vader import polarity as polarity
