import { h } from "../lib/dom.js";
import { logo } from "../lib/icons.js";
import { failure } from "./parts.js";

const REFUSED = { message: "The server does not take this token: it may have been revoked." };

/** `onToken` gets what was pasted: a token, or the whole address that has one. */
export function signIn(wasRefused, onToken) {
  function onsubmit(event) {
    event.preventDefault();
    onToken(
      event.target.elements.token.value
        .trim()
        .replace(/^.*token=/, "")
        .replace(/[#&].*/, ""),
    );
  }
  return h(
    "main.centered",
    null,
    h(
      "form.sign-in",
      { onsubmit },
      logo(),
      h("h1", null, "Foxroom"),
      wasRefused && failure(REFUSED),
      h("p.muted", null, "Open the address that ", h("code", null, "foxroom serve"), " printed, or paste it here."),
      h(
        "label.field",
        null,
        h("span", null, "Token or address"),
        h("input", {
          name: "token",
          type: "password",
          autocomplete: "off",
          required: true,
          mounted: (box) => box.focus(),
        }),
      ),
      h("button.button.primary", null, "Sign in"),
    ),
  );
}
