from crowdplatform.console.base import ProjectPage


class Dashboard(ProjectPage):
    template_name = "console/project.html"
    title = "Dashboard"
    tab = "dashboard"
