"""A whole job with nothing but code that protoc made from protos/: TARGET TOKEN WEIGHTS IMAGES."""

import sys
from pathlib import Path

import grpc
from corex.v1.gateway_pb2_grpc import GatewayServiceStub

from corex.v1 import gateway_pb2 as api

target, token, weights, images = sys.argv[1:]
gateway = GatewayServiceStub(grpc.insecure_channel(target))
call = {"metadata": [("authorization", f"Bearer {token}")], "timeout": 120}
files = sorted(Path(images).glob("*/*"))

piece = api.UploadModelRequest(chunk=Path(weights).read_bytes())
model = gateway.UploadModel(iter([piece]), **call).model
pieces = (
    api.UploadDatasetRequest(file={"path": f"{f.parent.name}/{f.name}", "chunk": f.read_bytes()})
    for f in files
)
dataset = gateway.UploadDataset(pieces, **call).dataset
request = api.CreateJobRequest(model=model.id, dataset=dataset.id, target="red", contrast="plain")
job = gateway.CreateJob(request, **call).job
*_, last = gateway.WatchJob(api.WatchJobRequest(id=job.id), **call)
for name in last.job.artifacts:
    chunks = gateway.ReadArtifact(api.ReadArtifactRequest(id=job.id, name=name), **call)
    Path(name).write_bytes(b"".join(response.chunk for response in chunks))
image = api.ExplainImageRequest(id=job.id, image=files[-1].read_bytes())
print(*gateway.ExplainImage(image, **call).sentences)
gateway.DeleteJob(api.DeleteJobRequest(id=job.id), **call)
