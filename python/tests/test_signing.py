from pathlib import Path

import pytest
from conftest import command, hum

import sneq


@pytest.mark.parametrize("kind", ["model", "monitor"])
def test_a_signature_is_the_commands_and_only_its_key_verifies_it(model, kind):
    plain = model if kind == "model" else sneq.Monitor(128).fit(hum(100))
    public, _ = sneq.keygen("key"), sneq.keygen("other")
    plain.save("plain.sneq")
    signed = sneq.sign(plain, "key", release=7)
    assert bytes(signed) == command("sign", "plain.sneq", "--key=key", "--release=7", "-o-")
    assert sneq.verify(signed, "key.pub") == 7
    with pytest.raises(ValueError, match=public):
        sneq.verify(signed, "other.pub")
    with pytest.raises(ValueError, match="`sign` signs it"):
        sneq.verify(plain, "key.pub")
    with pytest.warns(UserWarning, match="signed as release 7, and the result is not"):
        signed.without_names() if kind == "model" else signed.accept(hum(300))


def test_a_signed_model_answers_alike_on_a_device(model, port):
    sneq.keygen("key")
    with sneq.Device(port) as device:
        device.push(sneq.sign(model, "key", release=1))
        assert device.recommend(like=[100]) == model.recommend(like=[100])


def test_a_key_is_private_and_never_overwritten(model):
    sneq.keygen("key")
    key = Path("key").read_bytes()
    with pytest.raises(OSError, match="never overwritten"):
        sneq.keygen("key")
    assert (Path("key").read_bytes(), Path("key").stat().st_mode & 0o777) == (key, 0o600)
    with pytest.raises(ValueError, match="is a public key"):
        sneq.sign(model, "key.pub", release=1)
    with pytest.raises(ValueError, match="`release` must be"):
        sneq.sign(model, "key", release=-1)
