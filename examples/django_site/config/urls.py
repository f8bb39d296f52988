from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path
from gallery import jury, views

urlpatterns = [
    path("", views.front_page, name="front_page"),
    path("recent/", views.recent, name="recent"),
    path("upload/", views.upload, name="upload"),
    path("space/", views.space, name="space"),
    path("photos/<int:pk>/image", views.image, name="image"),
    path("photos/<int:pk>/vote", views.vote, name="vote"),
    path("photos/<int:pk>/visibility", views.visibility, name="visibility"),
    path("join/", views.join, name="join"),
    path("login/", LoginView.as_view(template_name="gallery/form.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("hooks/photojury", jury.webhook),
]
