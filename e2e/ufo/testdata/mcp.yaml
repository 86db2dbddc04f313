HostAgent:
  default:
    data_collection: &seeing [{ namespace: UICollector, type: local }]
    action: [{ namespace: HostUIExecutor, type: local }, { namespace: CommandLineExecutor, type: local }]
AppAgent:
  default:
    data_collection: *seeing
    action: [&acting { namespace: AppUIExecutor, type: local }]
  WINWORD.EXE:
    data_collection: *seeing
    action: [*acting, { namespace: WordCOMExecutor, type: local, reset: true }]
  EXCEL.EXE:
    data_collection: *seeing
    action: [*acting, { namespace: ExcelCOMExecutor, type: local, reset: true }]
  POWERPNT.EXE:
    data_collection: *seeing
    action: [*acting, { namespace: PowerPointCOMExecutor, type: local, reset: true }]
  explorer.exe:
    action: [{ namespace: PDFReaderExecutor, type: local, reset: true }]
