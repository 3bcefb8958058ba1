from django.urls import include, path

urlpatterns = [path("", include("fixtures_app.urls"))]
