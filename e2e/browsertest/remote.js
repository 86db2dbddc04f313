// Runs the test's scripts in this page, and sends back their values, until one sets leaveFor to an address.
var leaveFor;
addEventListener("load", async () => {
  const visit = location.search;
  while (!leaveFor) {
    const response = await fetch("/remote/script" + visit);
    let result;
    try {
      result = { value: (await (0, eval)(await response.text())) ?? null };
    } catch (error) {
      result = { error: String(error) };
    }
    await fetch("/remote/result" + visit, { method: "POST", body: JSON.stringify(result) });
  }
  location.replace(leaveFor);
});
