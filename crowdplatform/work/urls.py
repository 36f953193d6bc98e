from django.urls import path
from django.views.generic import TemplateView

_page = TemplateView.as_view(template_name="base.html")

app_name = "work"
urlpatterns = [
    path("", _page, name="home"),
    path("join/<secret>/", _page, name="invitation"),
    path("projects/<int:project_id>/", _page, name="hit"),
    path("projects/<int:project_id>/preview/", _page, name="preview"),
    path("projects/<int:project_id>/audit/", _page, name="audit"),
    path("projects/<int:project_id>/labels.json", _page, name="labels"),
    path("hits/<int:hit_id>/", _page, name="submit"),
    path("hits/<int:hit_id>/<key>/<int:position>/", _page, name="hit-media"),
    path("media/<int:media_id>/", _page, name="media"),
    path("media/<int:media_id>/thumbnail/", _page, name="thumbnail"),
    path("examples/<int:example_id>/", _page, name="example"),
]
