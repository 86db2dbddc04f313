mcp:
  Planner:
    default:
      data_collection:
        - &eyes { namespace: UICollector, type: local }
      action:
        - { namespace: HostUIExecutor, type: local, start_args: [], reset: false }
        - { namespace: ConstellationEditor, type: local }
    calc.exe:
      data_collection:
        - *eyes
        - namespace: Arm
          server_type: http
          port: 8006
          auth: ${TOKEN}
      action:
        - namespace: Arm
          type: stdio
          start_args: [arm.py, --cost, $PRICE]
          env: { LEVEL: 3 }
          reset: true
  Idle:
    other:
      action:
