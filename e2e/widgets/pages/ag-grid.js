import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { countries, root, state } from "../state.js";

ModuleRegistry.registerModules([AllCommunityModule]);
root.style = "height:400px;width:700px;margin:24px";
createGrid(root, {
  rowData: countries.map((country, i) => ({ country, owner: `Owner ${i}`, stock: 1000 + i })),
  columnDefs: [{ field: "country", filter: true, floatingFilter: true }, { field: "owner", editable: true }, { field: "stock", editable: true }],
  rowSelection: { mode: "singleRow", checkboxes: false, enableClickSelection: true },
  onSelectionChanged: ({ api }) => (state.row = api.getSelectedRows()[0]?.country),
  onSortChanged: ({ api }) => (state.sort = api.getColumnState().find((c) => c.sort)?.colId),
  onFilterChanged: ({ api }) => (state.shown = api.getDisplayedRowCount()),
  onCellValueChanged: ({ data, newValue }) => (state.edit = [data.country, newValue]),
});
