// What the concordance and the audit share. The story's words only ever reach the page as text.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A fresh root for each drawing. It takes one fix and then waits for the next, since Streamlit may drop a second.
function redraw({parentElement, setTriggerValue}, className) {
  const root = element("div", {className});
  parentElement.querySelector(`.${className}`)?.remove();
  parentElement.append(root);
  const send = (fix) => {
    root.inert = true;
    setTriggerValue("fix", fix);
  };
  return {root, send};
}

const NOT_IN_CAST = [
  ["Someone else", {action: "assign", entity: null}],
  ["Not a mention", {action: "reject"}],
];

