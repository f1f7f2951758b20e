/**
 * Markup that goes after GraphiQL's own. GraphiQL puts the query and the answer side by side at any width, and its
 * editors keep the Tab key, so that the keyboard can't leave them.
 */
export const ACCESSIBILITY_FIXES = `<style>
  @media (width < 680px) {
    .graphiql-container #graphiql-session, .graphiql-container .graphiql-main { flex-direction: column; }
    .graphiql-container :is(#graphiql-session, .graphiql-main) > div { flex: 1 1 0 !important; min-width: 0 !important; min-height: 0; }
    .graphiql-container .graphiql-query-editor { min-height: 0; overflow: auto; }
    .graphiql-horizontal-drag-bar, .graphiql-container .graphiql-logo { display: none !important; }
  }
</style>
<script>
  // While a list of completions is open, Tab still picks one.
  const leaveEditor = (event) => {
    if (event.key === 'Tab' && event.target.closest('.CodeMirror') && !document.querySelector('.CodeMirror-hints'))
      event.stopPropagation();
  };
  addEventListener('keydown', leaveEditor, true);
</script>`;
