from tests.support.outside import tickets  # noqa: F401
from tests.support.peers import canteen, nacos  # noqa: F401
