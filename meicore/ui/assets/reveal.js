// The pause lets what follows the marker be drawn, or the page would be too short to scroll.
setTimeout(() => {
  const above = document.querySelector(".stElementContainer:has(.mei-reveal)")?.previousElementSibling;
  const share = above?.getBoundingClientRect().top / innerHeight;
  if (share > 0.7 || 0.1 > share) above.scrollIntoView({block: "center", behavior: "smooth"});
}, 300);
