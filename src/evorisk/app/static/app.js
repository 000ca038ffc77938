// The pages are plain forms. This adds uploads, progress, and fields that depend on another.
const GONE = "The app does not answer. Start it again, and open its new link. Finished runs are kept.";
const POLL_MS = 400;

function each(selector, setUp) {
  document.querySelectorAll(selector).forEach(setUp);
}

function showError(place, text) {
  const error = place.querySelector(".error");
  error.textContent = text;
  error.hidden = !text;
}

// The file is the request's whole body, so the server can write it to disk as it arrives.
function upload(input, file) {
  const place = input.closest(".upload"), status = place.querySelector("[role=status]");
  const address = new URL(input.dataset.to, location), request = new XMLHttpRequest();
  const fail = (text) => {
    status.textContent = input.value = "";
    showError(place, text);
  };
  showError(place, "");
  if (file.size > Number(input.dataset.most)) return fail(input.dataset.tooLarge);
  address.searchParams.set("name", file.name);
  status.textContent = `Reading ${file.name}…`;
  request.upload.onprogress = ({ loaded, total }) => {
    const share = Math.floor((100 * loaded) / total);
    status.textContent = share < 100 ? `Copying ${file.name}: ${share}%` : `Reading ${file.name}…`;
  };
  request.onload = () => {
    if (request.response?.next) location = request.response.next;
    else fail(request.response?.error ?? GONE);
  };
  request.onerror = () => fail(`${file.name} could not be copied. Is it a file, and is the app still running?`);
  request.open("PUT", address);
  request.responseType = "json";
  request.send(file);
}

each(".upload input", (input) => {
  input.addEventListener("change", () => input.files.length && upload(input, input.files[0]));
});

each(".drop", (zone) => {
  // The whole page takes the file: a browser would leave the app to show one that missed.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const [file] = event.dataTransfer.files;
    const forModels = file?.name.endsWith(".evorisk") && document.querySelector("#model");
    if (file) upload(forModels || zone.querySelector("input"), file);
  });
});

each("[data-progress]", async (place) => {
  const bar = place.querySelector("progress"), label = place.querySelector("label");
  for (;;) {
    let now;
    try {
      const answer = await fetch(place.dataset.progress);
      if (answer.status === 404) return location.reload();
      now = await answer.json();
    } catch {
      bar.hidden = label.hidden = true;
      return showError(place, GONE);
    }
    if (now.state !== "running") return location.reload();
    if (label.textContent !== now.stage) label.textContent = now.stage;
    if (now.share) bar.value = now.share;
    else bar.removeAttribute("value");
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
});

each("[data-values]", (select) => {
  select.addEventListener("change", async () => {
    const address = new URL(select.dataset.values, location), values = document.querySelector("#values");
    const target = select.value;
    address.searchParams.set("target", target);
    // Until the new column's values have come, the form must not be sent with the old one's.
    values.replaceChildren();
    select.setCustomValidity("Its values are still being read.");
    const answer = await fetch(address).catch(() => null), page = answer?.ok && (await answer.text());
    if (select.value !== target) return;
    select.setCustomValidity(answer?.ok ? "" : GONE);
    if (answer?.ok) values.innerHTML = page;
  });
});

each("[data-needs]", (part) => {
  const select = document.getElementById(part.dataset.needs);
  const follow = () => {
    const applies = part.dataset.value ? select.value === part.dataset.value : select.value;
    part.hidden = !applies && !part.querySelector(".error");
    for (const input of part.querySelectorAll("[required]")) input.disabled = !applies;
  };
  select.addEventListener("change", follow);
  addEventListener("pageshow", follow);
  follow();
});

each(".editor", (editor) => editor.scrollIntoView({ block: "center" }));

each("[data-units-in]", (select) => {
  const follow = () => {
    const units = select.selectedOptions[0].dataset.units?.split("|") ?? [];
    document.getElementById(select.dataset.unitsIn).replaceChildren(...units.map((unit) => new Option(unit)));
  };
  select.addEventListener("change", follow);
  follow();
});

// The next step's tab saves the form, as its button does.
each("[data-next]", (form) => {
  document.querySelector(`.tabs a[href="${form.dataset.next}"]`).addEventListener("click", (event) => {
    event.preventDefault();
    form.requestSubmit();
  });
});

each("form[method=post]", (form) => {
  form.addEventListener("submit", (event) => {
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
    else document.body.classList.add("busy");
  });
});
addEventListener("pageshow", () => document.body.classList.remove("busy"));
