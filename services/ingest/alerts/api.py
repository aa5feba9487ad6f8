"""REST routes for alerts, each source's health, subscriptions and the log of notices."""

import time
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from accessio.answers import Time
from accessio.services.ingest.alerts import dispatch, register, subscribers, views
from accessio.services.ingest.alerts.events import EventType
from accessio.services.ingest.alerts.mail import MailSettings
from accessio.services.ingest.alerts.tables import NoticeStatus
from accessio.shared.api.access import Admin, Reader, Reviewer
from accessio.shared.api.web import API, Ctx, Id, Limit, OptionalId, Page, StrictModel
from accessio.shared.sources.cron import checked_cron, checked_zone

router = APIRouter(prefix=API, tags=["alerts"])


class Alert(BaseModel):
    id: int
    kind: str = Field(description="failed, blank, hold, overdue, gap, parked, stalled, fixity...")
    source: str | None
    title: str
    detail: str
    path: str = Field(description="The dashboard's page for it")
    opened_at: Time
    resolved_at: Time | None
    dismissed_by: str | None


class AlertCount(BaseModel):
    open: int


class SourceHealth(BaseModel):
    source: str
    name: str
    alerts: list[Alert]
    last_arrival_at: Time | None
    usual_days: float | None = Field(description="Between publications, once that is known")
    overdue_at: Time | None
    first_week: date
    arrivals: list[int] = Field(description="New records in each week from `first_week` on")


class SubscriptionChoices(StrictModel):
    events: list[EventType] | None = Field(None, description="All that it can get, if left out")
    digest_cron: Annotated[str, Field(pattern=r"\S"), AfterValidator(checked_cron)] = "0 7 * * 1-5"
    timezone: Annotated[str, Field(max_length=100), AfterValidator(checked_zone)] = "UTC"


class NewSubscription(SubscriptionChoices):
    kind: Literal["mail", "webhook"]
    address: str = Field(max_length=2000, description="An email address, or a webhook's URL")


class Subscription(BaseModel):
    id: int
    kind: Literal["mail", "webhook"]
    address: str
    events: list[EventType]
    digest_cron: str
    timezone: str
    next_digest_at: Time | None
    last_tried_at: Time | None
    last_error: str | None


class MadeSubscription(Subscription):
    secret: str | None = Field(description="Signs a webhook's calls. It is not shown again")


class Subscriptions(Page[Subscription]):
    has_mail_server: bool


class TestResult(BaseModel):
    sent: bool
    error: str | None


class Notice(BaseModel):
    id: int
    subscription_id: int
    event: str
    data: dict[str, Any]
    created_at: Time
    status: NoticeStatus
    attempts: int
    tried_at: Time | None
    next_try_at: Time | None
    error: str | None


@router.get("/alerts", response_model=Page[Alert])
async def list_alerts(
    context: Ctx,
    _: Reader,
    state: views.State | None = None,
    source: str | None = None,
    after: OptionalId = None,
    limit: Limit = 50,
) -> Any:
    """The newest first."""
    return await context.database.read(views.find_alerts, state, source, after, limit)


@router.get("/alerts/count")
async def count_alerts(context: Ctx, _: Reader) -> AlertCount:
    return AlertCount(open=await context.database.read(views.count_open))


@router.post("/alerts/{alert_id}/dismiss", response_model=Alert)
async def dismiss_alert(context: Ctx, caller: Reviewer, alert_id: Id) -> Any:
    """Set aside a problem that is known. It is not raised again while it lasts."""
    return await context.database.write(register.dismiss, alert_id, caller.name)


@router.get("/source-health", response_model=Page[SourceHealth])
async def list_source_health(context: Ctx, _: Reader, source: str | None = None) -> Any:
    return {"items": await context.database.read(views.health_views, source, time.time())}


@router.get("/subscriptions", response_model=Subscriptions)
async def list_subscriptions(context: Ctx, _: Admin) -> Any:
    items = await context.database.read(subscribers.views)
    return {"items": items, "has_mail_server": bool(context.settings.of(MailSettings).smtp_url)}


@router.post("/subscriptions", status_code=201, response_model=MadeSubscription)
async def add_subscription(context: Ctx, _: Admin, new: NewSubscription) -> Any:
    """Have events sent by mail, or by signed webhook."""
    choices = (new.events, new.digest_cron, new.timezone)
    return await context.database.write(subscribers.subscribe, new.kind, new.address, *choices)


@router.put("/subscriptions/{subscription_id}", response_model=Subscription)
async def change_subscription(
    context: Ctx, _: Admin, subscription_id: Id, wanted: SubscriptionChoices
) -> Any:
    choices = (wanted.events, wanted.digest_cron, wanted.timezone)
    return await context.database.write(subscribers.change, subscription_id, *choices)


@router.delete("/subscriptions/{subscription_id}", status_code=204)
async def remove_subscription(context: Ctx, _: Admin, subscription_id: Id) -> None:
    """Its waiting notices and its log go with it."""
    await context.database.write(subscribers.unsubscribe, subscription_id)


@router.post("/subscriptions/{subscription_id}/test")
async def test_subscription(context: Ctx, _: Admin, subscription_id: Id) -> TestResult:
    """Send a test now, and say how it went."""
    subscriber = await context.database.read(subscribers.find, subscription_id)
    error = await dispatch.send_test(context, subscriber)
    return TestResult(sent=error is None, error=error)


@router.get("/notices", response_model=Page[Notice])
async def list_notices(
    context: Ctx,
    _: Admin,
    subscription: OptionalId = None,
    status: NoticeStatus | None = None,
    after: OptionalId = None,
    limit: Limit = 50,
) -> Any:
    """The log of mails and webhook calls, the newest first."""
    return await context.database.read(views.find_notices, subscription, status, after, limit)


@router.post("/notices/{notice_id}/retry", status_code=204)
async def retry_notice(context: Ctx, _: Admin, notice_id: Id) -> None:
    """Begin again with a notice that was given up."""
    await context.database.write(dispatch.retry, notice_id)
