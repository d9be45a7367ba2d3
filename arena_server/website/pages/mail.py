"""An account's mail address, and asking for a reset link. Without a mail server these pages are not there."""

from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from arena_server.accounts import letters
from arena_server.accounts.models import TrialMailOptOut
from arena_server.accounts.recent_sign_in import asking_to_sign_in_again
from arena_server.models import User, exclusively
from arena_server.website.once import acts_once
from arena_server.website.visitors import SignedIn


class AddressForm(forms.Form):
    email = forms.EmailField(
        max_length=254, label="Mail address", widget=forms.EmailInput({"autocomplete": "email"})
    )

    def clean_email(self) -> str:
        # Django lets a quoted name through, which may hold control characters or spell another's anew.
        if (email := str(self.cleaned_data["email"]).lower()).startswith('"'):
            raise forms.ValidationError("Enter an address without quotes.")
        return email


def state_of_mail(user: User) -> dict[str, object]:
    """For the account's page."""
    addresses = EmailAddress.objects.filter(user=user)
    return {
        "confirmed": addresses.filter(verified=True).first(),
        "waiting": addresses.filter(verified=False).first(),
        "tells_of_trials": not TrialMailOptOut.objects.filter(user=user).exists(),
    }


@never_cache
def forgot_password(request: HttpRequest) -> HttpResponse:
    """It answers alike whether or not an account has the address."""
    _ensure_mail()
    form = AddressForm(request.POST or None)
    if form.is_valid():
        letters.queue_password_resets(form.cleaned_data["email"])
        messages.success(request, "If an account has confirmed that address, a link is on its way there.")
        return redirect("login")
    return render(request, "website/password_forgot.html", {"form": form})


@never_cache
@login_required
@acts_once
def change_address(request: SignedIn) -> HttpResponse:
    """The present address stays until the new one is confirmed."""
    _ensure_mail()
    if again := asking_to_sign_in_again(request):
        return again
    form = AddressForm(request.POST or None)
    if form.is_valid():
        email, addresses = form.cleaned_data["email"], EmailAddress.objects
        with exclusively():
            if addresses.filter(user=request.user, email=email, verified=True).exists():
                form.add_error("email", "That is your address already.")
            else:
                added = addresses.add_new_email(request, request.user, email, send_verification=False)
                letters.queue_confirmation(added)
                messages.success(request, f"Open the link that is on its way to {email}.")
                return redirect("my-account")
    return render(request, "website/address.html", {"form": form})


@never_cache
@login_required
def confirm_address(request: SignedIn, key: str) -> HttpResponse:
    """It takes the account's own session and a button, so neither a stranger nor a mail scanner confirms."""
    _ensure_mail()
    confirmation = EmailConfirmationHMAC.from_key(key)
    if not confirmation or confirmation.email_address.user_id != request.user.pk:
        messages.error(request, "That link has been used, has expired, or is for another account.")
    elif request.method == "POST":
        confirmation.confirm(request)
        messages.success(request, "Your address is confirmed.")
    else:
        return render(request, "website/address_confirm.html", {"address": confirmation.email_address})
    return redirect("my-account")


@require_POST
@login_required
def remove_address(request: SignedIn) -> HttpResponse:
    _ensure_mail()
    if again := asking_to_sign_in_again(request):
        return again
    for address in EmailAddress.objects.filter(user=request.user):
        address.remove()
    messages.success(request, "Your address is removed. You get no more mail.")
    return redirect("my-account")


@require_POST
@login_required
def switch_trial_mail(request: SignedIn) -> HttpResponse:
    _ensure_mail()
    if request.POST.get("wanted") == "yes":
        TrialMailOptOut.objects.filter(user=request.user).delete()
    else:
        TrialMailOptOut.objects.get_or_create(user=request.user)
    return redirect("my-account")


def _ensure_mail() -> None:
    if not settings.OPTIONS.sends_mail:
        raise Http404
