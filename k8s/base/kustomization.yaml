# The seven parts. An overlay adds a store, Temporal, and the openings to them.
resources:
  - namespace.yaml
  - network.yaml
  - gateway
  - worker
  - inference
  - crp
  - relations
  - induction
  - verbalization

configMapGenerator:
  - name: corex
    literals:
      - COREX_STORE=s3://corex
      - TEMPORAL_NAMESPACE=corex
      - COREX_INFERENCE_ADDRESS=corex-inference:50051
      - COREX_CRP_ADDRESS=corex-crp:50051
      - COREX_RELATIONS_ADDRESS=corex-relations:50051
      - COREX_INDUCTION_ADDRESS=corex-induction:50051
      - COREX_VERBALIZATION_ADDRESS=corex-verbalization:50051
