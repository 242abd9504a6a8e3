// Starts a self-contained page from the data inside it.

import { mount } from "./app.js";

const [reportRoot, reportData] = [document.getElementById("report"), document.getElementById("page")];
if (reportRoot && reportData?.textContent) mount(reportRoot, JSON.parse(reportData.textContent));
