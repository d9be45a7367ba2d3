from django.contrib.auth.backends import ModelBackend
from django.db.models import Model

from arena_server.models import User, Viewer


class PeopleBackend(ModelBackend):
    """Clients cannot sign in, and staff may do all that the admin offers."""

    def user_can_authenticate(self, user: Viewer | None) -> bool:
        return isinstance(user, User) and user.may_sign_in

    def has_perm(self, user_obj: Viewer, perm: str, obj: Model | None = None) -> bool:
        return user_obj.is_active and user_obj.is_staff

    def has_module_perms(self, user_obj: Viewer, app_label: str) -> bool:
        return user_obj.is_active and user_obj.is_staff
