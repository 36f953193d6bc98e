const domNode = document.querySelector("#docs");

// Swagger UI goes by a class, where the site goes by the browser's setting.
const dark = matchMedia("(prefers-color-scheme: dark)");
const follow = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", follow);
follow();

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  // The default sends the schema's address to another site.
  validatorUrl: null,
});
