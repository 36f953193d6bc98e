import numpy as np
import pytest

from crowdplatform.projects.packing import Corrupt, pack, unpack


def test_arrays_come_back_and_any_damage_is_noticed():
    packed = pack({"numbers": np.arange(5)})
    assert unpack(memoryview(packed))["numbers"].tolist() == [0, 1, 2, 3, 4]
    for at, byte in enumerate(packed):
        for damaged in (packed[:at], packed[:at] + bytes([byte ^ 1]) + packed[at + 1 :]):
            with pytest.raises(Corrupt):
                unpack(damaged)
