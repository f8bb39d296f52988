// A link carries its secret in the fragment. Take it out of the address, and post it.

function useLink() {
  const secret = location.hash.slice(1);
  if (!/^[\da-f-]{32,}$/.test(secret)) return;
  history.replaceState(null, "", location.pathname);
  const form = document.getElementById("sign-in");
  form.elements.link.value = secret;
  form.submit();
}

addEventListener("hashchange", useLink);
useLink();
