export function isAtTheEnd(node, within = 30) {
  return node.scrollHeight - node.scrollTop - node.clientHeight < within;
}

/** For `updating`: what grows stays scrolled to its end, unless the reader has scrolled away. */
export function followingTheEnd(node) {
  const [wasAtTheEnd, height] = [isAtTheEnd(node), node.scrollHeight];
  return () => wasAtTheEnd && node.scrollHeight !== height && node.scrollTo(node.scrollLeft, node.scrollHeight);
}
