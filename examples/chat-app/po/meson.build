i18n.gettext(id, preset: 'glib')
