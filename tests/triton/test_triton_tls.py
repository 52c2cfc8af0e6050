import asyncio
import dataclasses

import pytest
import trustme

from tests.triton.launcher import LocalTriton
from textseam.errors import BackendUnavailableError
from textseam.inference.models import Models
from textseam.inference.triton import TritonBackend
from textseam.rpc.readiness import check_known_answers
from textseam.rpc.security import triton_credentials
from textseam.settings import Settings


def test_mutual_tls_towards_triton(repository, tmp_path):
    authority = trustme.CA()
    identity = authority.issue_cert("127.0.0.1")
    ca, cert, key = tmp_path / "ca.pem", tmp_path / "cert.pem", tmp_path / "key.pem"
    authority.cert_pem.write_to_path(ca)
    identity.cert_chain_pems[0].write_to_path(cert)
    identity.private_key_pem.write_to_path(key)
    flags = [
        "--grpc-use-ssl-mutual=true",
        f"--grpc-root-cert={ca}",
        f"--grpc-server-cert={cert}",
        f"--grpc-server-key={key}",
    ]
    control = {"ssl": True, "root_certificates": ca, "certificate_chain": cert, "private_key": key}
    one_model = dataclasses.replace(repository, models={"encoder": repository["encoder"]})

    async def check(**files):
        backend = TritonBackend(one_model, triton.address, triton_credentials(Settings(triton=triton.address, **files)))
        try:
            await asyncio.to_thread(check_known_answers, Models(one_model, backend))
        finally:
            await asyncio.to_thread(backend.close)

    async def with_and_without_a_certificate():
        await check(triton_tls_ca=ca, triton_tls_cert=cert, triton_tls_key=key)
        for files in ({"triton_tls_ca": ca}, {}):
            with pytest.raises(BackendUnavailableError, match="TLS"):
                await check(**files)

    with LocalTriton(repository.root, models=["encoder"], instances=1, flags=flags, client_options=control) as triton:
        asyncio.run(with_and_without_a_certificate())
